<?xml version="1.0" encoding="UTF-8"?>
<document format="XmlXCAF" xmlns="http://www.opencascade.org/OCAF/XML" xmlns:xcaf="http://www.opencascade.org/OCAF/XML/XCAF" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://www.opencascade.org/OCAF/XML">
 <info date="2027-01-04" schemav="0" DocVersion="12" objnb="115">
  <iitem>Copyright: Open Cascade, 2001-2002</iitem>
  <iitem>REFERENCE_COUNTER: 0</iitem>
  <iitem>MODIFICATION_COUNTER: 1</iitem>
 </info>
 <comments/>
 <label tag="0">
  <TDataStd_TreeNode id="1" treeid="efd212eb-6dfd-11d4-b9c8-0060b0ee281b" children="2 "/>
  <xcaf:LengthUnit id="3" value="0.001">mm</xcaf:LengthUnit>
  <label tag="1">
   <XCAFDoc_DocumentTool id="4"/>
   <TDataStd_TreeNode id="2" treeid="efd212eb-6dfd-11d4-b9c8-0060b0ee281b"/>
   <label tag="1">
    <TDataStd_Name id="5" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Shapes</TDataStd_Name>
    <XCAFDoc_ShapeTool id="6"/>
    <TDF_TagSource id="7">5</TDF_TagSource>
    <label tag="1">
     <TNaming_NamedShape id="8" evolution="primitive" version="1">
      <olds/>
      <news>
       <shape tshape="+85" index="1"/>
      </news>
     </TNaming_NamedShape>
     <TDataStd_Name id="9" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">motor81372</TDataStd_Name>
     <TDataStd_UAttribute id="10" guid="5b896b00-3adf-11d4-b9b7-0060b0ee281b"/>
     <TDF_TagSource id="11">5</TDF_TagSource>
     <label tag="1">
      <xcaf:Location id="12">
       <location locId="1"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="13" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="14" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">cover50254</TDataStd_Name>
     </label>
     <label tag="2">
      <xcaf:Location id="15">
       <location locId="5"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="16" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="17" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">motor76186</TDataStd_Name>
     </label>
     <label tag="3">
      <xcaf:Location id="18">
       <location locId="6"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="19" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="20" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">cover43958</TDataStd_Name>
     </label>
     <label tag="4">
      <xcaf:Location id="21">
       <location locId="11"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="22" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="23" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">nut94378</TDataStd_Name>
     </label>
     <label tag="5">
      <xcaf:Location id="24">
       <location locId="12"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="25" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="26" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">plate98020</TDataStd_Name>
     </label>
    </label>
    <label tag="2">
     <TNaming_NamedShape id="27" evolution="primitive" version="1">
      <olds/>
      <news>
       <shape tshape="+83" index="1"/>
      </news>
     </TNaming_NamedShape>
     <TDataStd_Name id="28" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">motor83347</TDataStd_Name>
     <TDataStd_UAttribute id="29" guid="5b896b00-3adf-11d4-b9b7-0060b0ee281b"/>
     <TDF_TagSource id="30">3</TDF_TagSource>
     <TDataStd_TreeNode id="31" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b" children="13 16 25 "/>
     <label tag="1">
      <xcaf:Location id="32">
       <location locId="2"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="33" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="34" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">motor9811</TDataStd_Name>
     </label>
     <label tag="2">
      <xcaf:Location id="35">
       <location locId="3"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="36" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="37" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">frame2286</TDataStd_Name>
     </label>
     <label tag="3">
      <xcaf:Location id="38">
       <location locId="4"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="39" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="40" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">clip23711</TDataStd_Name>
     </label>
    </label>
    <label tag="3">
     <TNaming_NamedShape id="41" evolution="primitive" version="1">
      <olds/>
      <news>
       <shape tshape="+48" index="1"/>
      </news>
     </TNaming_NamedShape>
     <TDataStd_Name id="42" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">gear19338</TDataStd_Name>
     <TDataStd_TreeNode id="43" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     <TDF_TagSource id="44">3</TDF_TagSource>
     <TDataStd_TreeNode id="45" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b" children="33 39 46 47 48 "/>
     <label tag="1">
      <TNaming_NamedShape id="49" evolution="primitive">
       <olds/>
       <news>
        <shape tshape="-10" index="1"/>
       </news>
      </TNaming_NamedShape>
      <TDataStd_TreeNode id="50" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
     <label tag="2">
      <TNaming_NamedShape id="51" evolution="primitive">
       <olds/>
       <news>
        <shape tshape="+20" index="1"/>
       </news>
      </TNaming_NamedShape>
      <TDataStd_TreeNode id="52" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
     <label tag="3">
      <TNaming_NamedShape id="53" evolution="primitive">
       <olds/>
       <news>
        <shape tshape="+47" index="1"/>
       </news>
      </TNaming_NamedShape>
      <TDataStd_TreeNode id="54" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
    </label>
    <label tag="4">
     <TNaming_NamedShape id="55" evolution="primitive" version="1">
      <olds/>
      <news>
       <shape tshape="+82" index="1"/>
      </news>
     </TNaming_NamedShape>
     <TDataStd_Name id="56" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">nut24554</TDataStd_Name>
     <TDF_TagSource id="57">2</TDF_TagSource>
     <TDataStd_TreeNode id="58" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b" children="36 59 "/>
     <label tag="1">
      <TNaming_NamedShape id="60" evolution="primitive">
       <olds/>
       <news>
        <shape tshape="+80" index="1"/>
       </news>
      </TNaming_NamedShape>
      <TDataStd_TreeNode id="61" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
     <label tag="2">
      <TNaming_NamedShape id="62" evolution="primitive">
       <olds/>
       <news>
        <shape tshape="-58" index="1"/>
       </news>
      </TNaming_NamedShape>
      <TDataStd_TreeNode id="63" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
    </label>
    <label tag="5">
     <TNaming_NamedShape id="64" evolution="primitive" version="1">
      <olds/>
      <news>
       <shape tshape="+84" index="1"/>
      </news>
     </TNaming_NamedShape>
     <TDataStd_Name id="65" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">shaft76440</TDataStd_Name>
     <TDataStd_UAttribute id="66" guid="5b896b00-3adf-11d4-b9b7-0060b0ee281b"/>
     <TDF_TagSource id="67">4</TDF_TagSource>
     <TDataStd_TreeNode id="68" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b" children="19 22 "/>
     <label tag="1">
      <xcaf:Location id="69">
       <location locId="7"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="46" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="70" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">clip85434</TDataStd_Name>
     </label>
     <label tag="2">
      <xcaf:Location id="71">
       <location locId="8"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="59" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="72" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">clip77274</TDataStd_Name>
     </label>
     <label tag="3">
      <xcaf:Location id="73">
       <location locId="9"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="47" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="74" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">frame76858</TDataStd_Name>
      <TDataStd_TreeNode id="75" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8"/>
     </label>
     <label tag="4">
      <xcaf:Location id="76">
       <location locId="10"/>
      </xcaf:Location>
      <TDataStd_TreeNode id="48" treeid="5b896afe-3adf-11d4-b9b7-0060b0ee281b"/>
      <TDataStd_Name id="77" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">motor93314</TDataStd_Name>
     </label>
    </label>
   </label>
   <label tag="2">
    <TDataStd_Name id="78" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Colors</TDataStd_Name>
    <XCAFDoc_ColorTool id="79"/>
   </label>
   <label tag="3">
    <TDataStd_Name id="80" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Layers</TDataStd_Name>
    <XCAFDoc_LayerTool id="81"/>
   </label>
   <label tag="4">
    <TDataStd_Name id="82" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">D&amp;GTs</TDataStd_Name>
    <XCAFDoc_DimTolTool id="83"/>
   </label>
   <label tag="5">
    <TDataStd_Name id="84" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Materials</TDataStd_Name>
    <XCAFDoc_MaterialTool id="85"/>
   </label>
   <label tag="7">
    <TDataStd_Name id="86" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Views</TDataStd_Name>
    <XCAFDoc_ViewTool id="87"/>
   </label>
   <label tag="8">
    <TDataStd_Name id="88" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Clipping Planes</TDataStd_Name>
    <XCAFDoc_ClippingPlaneTool id="89"/>
   </label>
   <label tag="9">
    <TDataStd_Name id="90" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">Notes</TDataStd_Name>
    <XCAFDoc_NotesTool id="91"/>
   </label>
   <label tag="10">
    <TDataStd_Name id="92" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">VisMaterials</TDataStd_Name>
    <xcaf:VisMaterialTool id="93"/>
    <TDF_TagSource id="94">7</TDF_TagSource>
    <label tag="1">
     <xcaf:VisMaterial id="95" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.802873 0.497606 0.663762 1" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="96" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="97" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="43 "/>
    </label>
    <label tag="2">
     <xcaf:VisMaterial id="98" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.704133 0.255297 0.59384 0.187206" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="99" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="100" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="50 "/>
    </label>
    <label tag="3">
     <xcaf:VisMaterial id="101" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.0712435 0.167215 0.956229 1" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="102" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="103" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="52 "/>
    </label>
    <label tag="4">
     <xcaf:VisMaterial id="104" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.072378 0.168542 0.959941 1" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="105" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="106" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="54 "/>
    </label>
    <label tag="5">
     <xcaf:VisMaterial id="107" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.503293 0.501085 0.503475 1" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="108" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="109" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="61 "/>
    </label>
    <label tag="6">
     <xcaf:VisMaterial id="110" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.742539 0.86055 0.872466 0.487487" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="111" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="112" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="63 "/>
    </label>
    <label tag="7">
     <xcaf:VisMaterial id="113" isdoublesided="0" alpha_mode="Auto" alpha_cutoff="0.5" base_color="0.0347323 0.179595 0.0369244 0.32846" emissive_factor="0 0 0" metallic="1" roughness="1" ior="1.5"/>
     <TDataStd_Name id="114" nameguid="2a96b608-ec8b-11d0-bee7-080009dc3333">paint</TDataStd_Name>
     <TDataStd_TreeNode id="115" treeid="936f4070-5369-405d-a7ad-2ac76c860ec8" children="75 "/>
    </label>
   </label>
  </label>
 </label>
 <shapes>
CASCADE Topology V3, (c) Open Cascade
Locations 12
1
-0.568208299938207 0.79920424107509 -0.195989563316319 57.0794397118561 
0.817400986445998 0.520728336343072 -0.246368884168611 38.1095108462905 
-0.0948417378501796 -0.300190907218999 -0.949152497749752 -35.1185113537976 
1
              1               0               0               0 
              0               1               0               0 
              0               0               1               0 
1
-0.465014238235104 0.844720640501193 0.264969427953264 92.0110217180179 
0.742144832747632 0.208766960288261 0.636896697681806 -72.6670590722534 
0.482682924355748 0.492811724498569 -0.723984667470334 -2.54460837790489 
1
0.146948439476735 -0.675218266278305 -0.722832241270042 91.0916157874153 
-0.0538979249030662 -0.735145557521372 0.675763289138834 9.5548460645865 
-0.987674627509736 -0.0603432029371295 -0.144421355875066 -65.0906889129719 
1
0.618446504041581 0.361551354419593 0.697713795016341 41.5352357035606 
0.685135248562863 0.186749855121736 -0.704069728641074 53.0650431870807 
-0.384855314131754 0.913457776653835 -0.132216782048198 -40.4232427307282 
1
0.830263720338879 -0.506844261434048 -0.231885854118828 8.26015098836714 
0.0636426591071784 0.499522782686725 -0.863959837908382 -85.3946391317389 
0.553725353068479 0.702556676879727 0.446992560498386 64.477139111968 
1
0.455761900191426 0.443302997941407 0.771857203341435 23.1931329535885 
-0.497098011250094 0.84609117482483 -0.192414373409942 19.0855486654956 
-0.738359436551807 -0.295993540300629 0.605981160231239 93.3328650690569 
1
0.594549774512525 -0.753596987140347 -0.280360743685877 -91.3348505768338 
-0.00520232026180972 -0.352279952150265 0.935880211980626 -41.2781888534598 
-0.804041977443342 -0.554968842626322 -0.213368418991662 -89.0709330347349 
1
-0.736661084954083 0.578725865549078 0.349866858188574 62.1986073306714 
0.203714515835763 0.683225918562924 -0.701215188256536 -51.4173018959741 
-0.644849472320536 -0.445284983744477 -0.621200805939277 66.9633326400553 
1
0.612304537796293 -0.739112148594758 -0.280706937558923 56.100983906646 
-0.774166752588485 -0.488438410003477 -0.402608691932842 -3.9854898543692 
0.160464925079182 0.463833107305759 -0.871269106755437 -74.9504440463796 
1
-0.925498781741763 -0.143751110108963 -0.35041064957697 -56.8208303523728 
-0.281426745500982 -0.358167795470326 0.890233012870592 14.0232987739245 
-0.253477793724102 0.922524497577364 0.291028451286801 8.39761228430909 
1
-0.910411329736096 -0.39670075904664 -0.117387045537285 58.8221660646234 
-0.357780874148186 0.897446684271192 -0.258035452960252 -69.8506552167639 
0.207711474844103 -0.192919560082596 -0.958977573541543 -70.9892693845194 
Curve2ds 54
1 0 0 1 0 
1 0 0 1 0 
1 15.180508259012383 0 0 -1 
1 0 0 0 1 
1 0 -12.653133478194805 1 0 
1 0 0 1 0 
1 0 0 0 -1 
1 0 0 0 1 
1 0 0 1 0 
1 0 17.948684663361718 1 0 
1 15.180508259012383 0 0 -1 
1 17.948684663361718 0 0 1 
1 0 -12.653133478194805 1 0 
1 0 17.948684663361718 1 0 
1 0 0 0 -1 
1 17.948684663361718 0 0 1 
1 0 0 0 1 
1 0 0 1 0 
1 15.180508259012383 0 0 1 
1 0 0 1 0 
1 0 0 0 1 
1 0 12.653133478194805 1 0 
1 15.180508259012383 0 0 1 
1 0 12.653133478194805 1 0 
1 0 15.180508259012383 1 0 
2 0 0 1 0 -0 1 12.653133478194805
1 6.2831853071795862 -0 0 1 
1 0 -0 0 1 
1 0 0 1 0 
2 0 0 1 0 -0 1 12.653133478194805
1 0 0 1 0 
1 0 0 1 0 
1 14.954346412973905 0 0 -1 
1 0 0 0 1 
1 0 -13.887917959908876 1 0 
1 0 0 1 0 
1 0 0 0 -1 
1 0 0 0 1 
1 0 0 1 0 
1 0 8.5410059445536781 1 0 
1 14.954346412973905 0 0 -1 
1 8.5410059445536781 0 0 1 
1 0 -13.887917959908876 1 0 
1 0 8.5410059445536781 1 0 
1 0 0 0 -1 
1 8.5410059445536781 0 0 1 
1 0 0 0 1 
1 0 0 1 0 
1 14.954346412973905 0 0 1 
1 0 0 1 0 
1 0 0 0 1 
1 0 13.887917959908876 1 0 
1 14.954346412973905 0 0 1 
1 0 13.887917959908876 1 0 
Curves 27
1 0 0 0 0 0 1 
1 0 0 15.180508259012383 -0 1 0 
1 0 12.653133478194805 0 0 0 1 
1 0 0 0 -0 1 0 
1 17.948684663361718 0 0 0 0 1 
1 17.948684663361718 0 15.180508259012383 -0 1 0 
1 17.948684663361718 12.653133478194805 0 0 0 1 
1 17.948684663361718 0 0 -0 1 0 
1 0 0 0 1 0 -0 
1 0 0 15.180508259012383 1 0 -0 
1 0 12.653133478194805 0 1 0 -0 
1 0 12.653133478194805 15.180508259012383 1 0 -0 
2 43.254951619751324 0 15.180508259012383 0 0 1 1 0 -0 -0 1 0 12.653133478194805
1 55.908085097946127 -3.0991238826510971e-15 0 0 0 1 
2 43.254951619751324 0 0 0 0 1 1 0 -0 -0 1 0 12.653133478194805
1 0 0 0 0 0 1 
1 0 0 14.954346412973905 -0 1 0 
1 0 13.887917959908876 0 0 0 1 
1 0 0 0 -0 1 0 
1 8.5410059445536781 0 0 0 0 1 
1 8.5410059445536781 0 14.954346412973905 -0 1 0 
1 8.5410059445536781 13.887917959908876 0 0 0 1 
1 8.5410059445536781 0 0 -0 1 0 
1 0 0 0 1 0 -0 
1 0 0 14.954346412973905 1 0 -0 
1 0 13.887917959908876 0 1 0 -0 
1 0 13.887917959908876 14.954346412973905 1 0 -0 
Polygon3D 0
PolygonOnTriangulations 0
Surfaces 15
1 0 0 0 1 0 -0 0 0 1 0 -1 0 
1 0 0 0 -0 1 0 0 0 1 1 0 -0 
1 0 0 15.180508259012383 0 0 1 1 0 -0 -0 1 0 
1 0 12.653133478194805 0 -0 1 0 0 0 1 1 0 -0 
1 0 0 0 0 0 1 1 0 -0 -0 1 0 
1 17.948684663361718 0 0 1 0 -0 0 0 1 0 -1 0 
2 43.254951619751324 0 0 0 0 1 1 0 -0 -0 1 0 12.653133478194805
1 43.254951619751324 0 15.180508259012383 0 0 1 1 0 -0 -0 1 0 
1 43.254951619751324 0 0 0 0 1 1 0 -0 -0 1 0 
1 0 0 0 1 0 -0 0 0 1 0 -1 0 
1 0 0 0 -0 1 0 0 0 1 1 0 -0 
1 0 0 14.954346412973905 0 0 1 1 0 -0 -0 1 0 
1 0 13.887917959908876 0 -0 1 0 0 0 1 1 0 -0 
1 0 0 0 0 0 1 1 0 -0 -0 1 0 
1 8.5410059445536781 0 0 1 0 -0 0 0 1 0 -1 0 
Triangulations 0

TShapes 85
Ve
1e-07
0 0 15.1805082590124
0 0

0101101
*
Ve
1e-07
0 0 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  1 0 0 15.1805082590124
2  1 1 0 0 15.1805082590124
2  2 2 0 0 15.1805082590124
0

0101000
-85 0 +84 0 *
Ve
1e-07
0 12.6531334781948 15.1805082590124
0 0

0101101
*
Ed
 1e-07 1 1 0
1  2 0 0 12.6531334781948
2  3 1 0 0 12.6531334781948
2  4 3 0 0 12.6531334781948
0

0101000
-82 0 +85 0 *
Ve
1e-07
0 12.6531334781948 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  3 0 0 15.1805082590124
2  5 1 0 0 15.1805082590124
2  6 4 0 0 15.1805082590124
0

0101000
-82 0 +80 0 *
Ed
 1e-07 1 1 0
1  4 0 0 12.6531334781948
2  7 1 0 0 12.6531334781948
2  8 5 0 0 12.6531334781948
0

0101000
-80 0 +84 0 *
Wi

0101100
-83 0 -81 0 +79 0 +78 0 *
Fa
0  1e-07 1 0

0111000
+77 0 *
Ve
1e-07
17.9486846633617 0 15.1805082590124
0 0

0101101
*
Ve
1e-07
17.9486846633617 0 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  5 0 0 15.1805082590124
2  9 6 0 0 15.1805082590124
2  10 2 0 0 15.1805082590124
0

0101000
-75 0 +74 0 *
Ve
1e-07
17.9486846633617 12.6531334781948 15.1805082590124
0 0

0101101
*
Ed
 1e-07 1 1 0
1  6 0 0 12.6531334781948
2  11 6 0 0 12.6531334781948
2  12 3 0 0 12.6531334781948
0

0101000
-72 0 +75 0 *
Ve
1e-07
17.9486846633617 12.6531334781948 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  7 0 0 15.1805082590124
2  13 6 0 0 15.1805082590124
2  14 4 0 0 15.1805082590124
0

0101000
-72 0 +70 0 *
Ed
 1e-07 1 1 0
1  8 0 0 12.6531334781948
2  15 6 0 0 12.6531334781948
2  16 5 0 0 12.6531334781948
0

0101000
-70 0 +74 0 *
Wi

0101100
-73 0 -71 0 +69 0 +68 0 *
Fa
0  1e-07 6 0

0111000
+67 0 *
Ed
 1e-07 1 1 0
1  9 0 0 17.9486846633617
2  17 2 0 0 17.9486846633617
2  18 5 0 0 17.9486846633617
0

0101000
-74 0 +84 0 *
Ed
 1e-07 1 1 0
1  10 0 0 17.9486846633617
2  19 2 0 0 17.9486846633617
2  20 3 0 0 17.9486846633617
0

0101000
-75 0 +85 0 *
Wi

0101100
-65 0 -73 0 +64 0 +83 0 *
Fa
0  1e-07 2 0

0111000
+63 0 *
Ed
 1e-07 1 1 0
1  11 0 0 17.9486846633617
2  21 4 0 0 17.9486846633617
2  22 5 0 0 17.9486846633617
0

0101000
-70 0 +80 0 *
Ed
 1e-07 1 1 0
1  12 0 0 17.9486846633617
2  23 4 0 0 17.9486846633617
2  24 3 0 0 17.9486846633617
0

0101000
-72 0 +82 0 *
Wi

0101100
-61 0 -69 0 +60 0 +79 0 *
Fa
0  1e-07 4 0

0111000
+59 0 *
Wi

0101100
-78 0 -61 0 +68 0 +65 0 *
Fa
0  1e-07 5 0

0111000
+57 0 *
Wi

0101100
-81 0 -60 0 +71 0 +64 0 *
Fa
0  1e-07 3 0

0111000
+55 0 *
Sh

0101100
-76 0 +66 0 -62 0 +58 0 -56 0 +54 0 *
So

0100000
+53 0 *
Ve
1e-07
55.9080850979461 -3.0991238826511e-15 15.1805082590124
0 0

0101101
*
Ed
 1e-07 1 1 0
1  13 0 0 6.28318530717959
2  25 7 0 0 6.28318530717959
2  26 8 0 0 6.28318530717959
0

0101000
+51 0 -51 0 *
Ve
1e-07
55.9080850979461 -3.0991238826511e-15 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  14 0 0 15.1805082590124
3  27 28CN 7 0 0 15.1805082590124
0

0101000
-51 0 +49 0 *
Ed
 1e-07 1 1 0
1  15 0 0 6.28318530717959
2  29 7 0 0 6.28318530717959
2  30 9 0 0 6.28318530717959
0

0101000
+49 0 -49 0 *
Wi

0101100
-50 0 +48 0 +47 0 -48 0 *
Fa
0  1e-07 7 0

0111000
+46 0 *
Wi

0101100
+50 0 *
Fa
0  1e-07 8 0

0111000
+44 0 *
Wi

0101100
-47 0 *
Fa
0  1e-07 9 0

0111000
-42 0 *
Sh

0101100
+45 0 +43 0 -41 0 *
So

0100000
+40 0 *
Co

0100000
+52 0 +39 0 *
Ve
1e-07
0 0 14.9543464129739
0 0

0101101
*
Ve
1e-07
0 0 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  16 0 0 14.9543464129739
2  31 10 0 0 14.9543464129739
2  32 11 0 0 14.9543464129739
0

0101000
-37 0 +36 0 *
Ve
1e-07
0 13.8879179599089 14.9543464129739
0 0

0101101
*
Ed
 1e-07 1 1 0
1  17 0 0 13.8879179599089
2  33 10 0 0 13.8879179599089
2  34 12 0 0 13.8879179599089
0

0101000
-34 0 +37 0 *
Ve
1e-07
0 13.8879179599089 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  18 0 0 14.9543464129739
2  35 10 0 0 14.9543464129739
2  36 13 0 0 14.9543464129739
0

0101000
-34 0 +32 0 *
Ed
 1e-07 1 1 0
1  19 0 0 13.8879179599089
2  37 10 0 0 13.8879179599089
2  38 14 0 0 13.8879179599089
0

0101000
-32 0 +36 0 *
Wi

0101100
-35 0 -33 0 +31 0 +30 0 *
Fa
0  1e-07 10 0

0111000
+29 0 *
Ve
1e-07
8.54100594455368 0 14.9543464129739
0 0

0101101
*
Ve
1e-07
8.54100594455368 0 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  20 0 0 14.9543464129739
2  39 15 0 0 14.9543464129739
2  40 11 0 0 14.9543464129739
0

0101000
-27 0 +26 0 *
Ve
1e-07
8.54100594455368 13.8879179599089 14.9543464129739
0 0

0101101
*
Ed
 1e-07 1 1 0
1  21 0 0 13.8879179599089
2  41 15 0 0 13.8879179599089
2  42 12 0 0 13.8879179599089
0

0101000
-24 0 +27 0 *
Ve
1e-07
8.54100594455368 13.8879179599089 0
0 0

0101101
*
Ed
 1e-07 1 1 0
1  22 0 0 14.9543464129739
2  43 15 0 0 14.9543464129739
2  44 13 0 0 14.9543464129739
0

0101000
-24 0 +22 0 *
Ed
 1e-07 1 1 0
1  23 0 0 13.8879179599089
2  45 15 0 0 13.8879179599089
2  46 14 0 0 13.8879179599089
0

0101000
-22 0 +26 0 *
Wi

0101100
-25 0 -23 0 +21 0 +20 0 *
Fa
0  1e-07 15 0

0111000
+19 0 *
Ed
 1e-07 1 1 0
1  24 0 0 8.54100594455368
2  47 11 0 0 8.54100594455368
2  48 14 0 0 8.54100594455368
0

0101000
-26 0 +36 0 *
Ed
 1e-07 1 1 0
1  25 0 0 8.54100594455368
2  49 11 0 0 8.54100594455368
2  50 12 0 0 8.54100594455368
0

0101000
-27 0 +37 0 *
Wi

0101100
-17 0 -25 0 +16 0 +35 0 *
Fa
0  1e-07 11 0

0111000
+15 0 *
Ed
 1e-07 1 1 0
1  26 0 0 8.54100594455368
2  51 13 0 0 8.54100594455368
2  52 14 0 0 8.54100594455368
0

0101000
-22 0 +32 0 *
Ed
 1e-07 1 1 0
1  27 0 0 8.54100594455368
2  53 13 0 0 8.54100594455368
2  54 12 0 0 8.54100594455368
0

0101000
-24 0 +34 0 *
Wi

0101100
-13 0 -21 0 +12 0 +31 0 *
Fa
0  1e-07 13 0

0111000
+11 0 *
Wi

0101100
-30 0 -13 0 +20 0 +17 0 *
Fa
0  1e-07 14 0

0111000
+9 0 *
Wi

0101100
-33 0 -12 0 +23 0 +16 0 *
Fa
0  1e-07 12 0

0111000
+7 0 *
Sh

0101100
-28 0 +18 0 -14 0 +10 0 -8 0 +6 0 *
So

0100000
+5 0 *
Co

0100000
+38 2 +4 3 +38 4 *
Co

0100000
+38 7 +4 8 +38 9 +38 10 *
Co

1100000
+3 1 +3 5 +2 6 +2 11 +3 12 *

</shapes>
</document>
